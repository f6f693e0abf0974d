configfile: f"{workflow.current_basedir}/config/config.yaml"


include: "workflow/Snakefile"


rule all:
    default_target: True
    input:
        every_report,
