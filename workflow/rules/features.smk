rule sift:
    """A seeded sample of the descriptors of each picture."""
    input:
        inputs_of("sift"),
    output:
        artifact("sift"),
    log:
        log_of("sift"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule lsda:
    """The projection that ranks patches."""
    input:
        inputs_of("lsda"),
    output:
        artifact("lsda"),
    log:
        log_of("lsda"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule selection:
    """How many patches to keep, chosen on validation pictures."""
    input:
        inputs_of("selection"),
    output:
        artifact("selection"),
    log:
        log_of("selection"),
    threads: 1
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule codebook:
    """Words, or a mixture of Gaussians, from training pictures."""
    input:
        inputs_of("codebook"),
    output:
        artifact("codebook"),
    log:
        log_of("codebook"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule histograms:
    """Describe, select, encode and pool."""
    input:
        inputs_of("histograms"),
    output:
        artifact("histograms"),
    log:
        log_of("histograms"),
    threads: 1
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(15),
    run:
        execute(output[0], log[0])
