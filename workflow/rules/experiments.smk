rule report:
    """The scores of an experiment, as HTML, CSV and JSON."""
    input:
        inputs_of("report"),
    output:
        f"{ROOT}/report/{{key}}/report.h5",
        report(f"{ROOT}/report/{{key}}/report.html", category="Experiments", labels=lambda w: {"experiment": title(w)}),
    log:
        f"{ROOT}/logs/report/{{key}}/report.log",
    threads: 1
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule publish:
    """Copy the report and the model to where people look for them."""
    input:
        inputs_of("publish"),
    output:
        artifact("publish"),
    log:
        log_of("publish"),
    localrule: True
    threads: 1
    resources:
        mem_mb=doubling(500),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule download:
    """Fetch the papers' data sets into the data folder."""
    log:
        f"{ROOT}/logs/download.log",
    localrule: True
    run:
        SESSION.download()


for experiment in SESSION.experiments:

    rule:
        name:
            experiment
        input:
            lambda wildcards, name=experiment: SESSION.target(name),
