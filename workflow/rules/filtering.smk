rule saliency:
    """Context-aware and histogram-contrast saliency, averaged."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
    output:
        artifact("saliency"),
    log:
        log_of("saliency"),
    benchmark:
        benchmark_of("saliency")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("size", "min_size", "levels", "triple"),
    shell:
        JOB


rule lambda:
    """The contrast parameter of each picture: equations 9 to 11."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
        saliency=upstream("saliency"),
    output:
        artifact("lambda"),
    log:
        log_of("lambda"),
    benchmark:
        benchmark_of("lambda")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("size", "min_size", "levels", "triple"),
    shell:
        JOB


rule diffusion:
    """Each picture at Tm and TM: equations 7 and 8."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
        saliency=upstream("saliency"),
        lambdas=upstream("lambdas"),
    output:
        artifact("diffusion"),
    log:
        log_of("diffusion"),
    benchmark:
        benchmark_of("diffusion")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1500, runtime=10),
    params:
        **keys("size", "min_size", "levels", "triple"),
        **keys("diffusion", "tau", "presmooth", "tolerance", "max_steps"),
    shell:
        JOB
