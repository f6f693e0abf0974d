rule report:
    """The scores of an experiment, as HTML, CSV and JSON."""
    input:
        spec=spec,
        svm=upstream("svm"),
        selection=upstream("selection"),
        pictures=upstream("pictures"),
        dataset=upstream("dataset"),
    output:
        artifact("report"),
    log:
        log_of("report"),
    benchmark:
        benchmark_of("report")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1500, runtime=10),
    params:
        **keys("experiment", "levels"),
    shell:
        JOB


rule download:
    """Fetch the papers' data sets into the data folder."""
    log:
        ROOT / "logs" / "download.log",
    localrule: True
    run:
        download_data()


for experiment in RUN.config.files:

    rule:
        """Publish an experiment: copy its report and its model to where people look for them."""
        name:
            experiment
        input:
            unpack(lambda wildcards, name=experiment: last_artifacts(name)),
        output:
            **published(experiment),
        log:
            ROOT / "logs" / f"{experiment}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            recipes=lambda wildcards, name=experiment: RUN.config.experiment(name).model_dump(mode="json")["recipes"],
        shell:
            JOB
