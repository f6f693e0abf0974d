rule saliency:
    """Context-aware and histogram-contrast saliency, averaged."""
    input:
        inputs_of("saliency"),
    output:
        artifact("saliency"),
    log:
        log_of("saliency"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule lambda:
    """The contrast parameter of each picture: equations 9 to 11."""
    input:
        inputs_of("lambda"),
    output:
        artifact("lambda"),
    log:
        log_of("lambda"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule diffusion:
    """Each picture at Tm and TM: equations 7 and 8."""
    input:
        inputs_of("diffusion"),
    output:
        artifact("diffusion"),
    log:
        log_of("diffusion"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])
