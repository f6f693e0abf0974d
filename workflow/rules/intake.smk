checkpoint weights:
    """Fetch a pretrained network. Local, since a cluster's nodes may have no way out."""
    input:
        spec=spec,
    output:
        artifact("weights"),
    log:
        log_of("weights"),
    benchmark:
        benchmark_of("weights")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("network"),
    shell:
        JOB


rule pictures:
    """Check each file of a shard against its hash, decode it, and keep its pixels."""
    input:
        spec=spec,
    output:
        artifact("pictures"),
    log:
        log_of("pictures"),
    benchmark:
        benchmark_of("pictures")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=3000, runtime=10),
    params:
        **keys("size"),
    shell:
        JOB


checkpoint survey:
    """Unreadable pictures, ranges and near-copies, which decide the levels and the folds."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
        wanted=upstream("wanted"),
    output:
        artifact("survey"),
    log:
        log_of("survey"),
    benchmark:
        benchmark_of("survey")
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        **doubling(mem_mb=4000, runtime=30),
    params:
        **keys("find_repeats"),
    shell:
        JOB
