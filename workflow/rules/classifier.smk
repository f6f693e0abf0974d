rule kernel:
    """Distances or cosines to the training pictures."""
    input:
        spec=spec,
        histograms=upstream("histograms"),
        rows=upstream("rows"),
        columns=upstream("columns"),
    output:
        artifact("kernel"),
    log:
        log_of("kernel"),
    benchmark:
        benchmark_of("kernel")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1500, runtime=15),
    params:
        **keys("kernel", "groups", "stretch"),
    shell:
        JOB


rule svm:
    """Fuse, choose A and C, fit, calibrate, and score the test pictures of one split or fold."""
    input:
        spec=spec,
        kernel=upstream("kernel"),
        histograms=upstream("histograms"),
        split=upstream("split"),
        columns=upstream("columns"),
    output:
        artifact("svm"),
    log:
        log_of("svm"),
    benchmark:
        benchmark_of("svm")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=4000, runtime=30),
    params:
        **keys("kernel", "weights", "classifier", "a", "c", "folds", "groups", "shares", "keep"),
    shell:
        JOB


rule appearance:
    """How the pictures look, so that strangers can be flagged."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
    output:
        artifact("appearance"),
    log:
        log_of("appearance"),
    benchmark:
        benchmark_of("appearance")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("size", "min_size", "levels", "triple"),
    shell:
        JOB


rule model:
    """Everything that prediction needs, in one file."""
    input:
        spec=spec,
        svm=upstream("svm"),
        codebook=upstream("codebook"),
        lsda=upstream("lsda"),
        selection=upstream("selection"),
        appearance=upstream("appearance"),
        histograms=upstream("histograms"),
        known=upstream("known"),
        pictures=upstream("pictures"),
        learned=upstream("learned"),
    output:
        artifact("model"),
    log:
        log_of("model"),
    benchmark:
        benchmark_of("model")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=2000, runtime=10),
    params:
        **keys("recipe", "classes", "levels", "code"),
    shell:
        JOB
