configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/Snakefile"


rule all:
    """The demo, and each experiment whose data is in the data folder."""
    default_target: True
    input:
        lambda wildcards: SESSION.everything(),
