rule kernel:
    """Distances or cosines to the training pictures."""
    input:
        inputs_of("kernel"),
    output:
        artifact("kernel"),
    log:
        log_of("kernel"),
    threads: 1
    resources:
        mem_mb=doubling(1500),
        runtime=doubling(15),
    run:
        execute(output[0], log[0])


rule svm:
    """Fuse, choose A and C, fit, and score the test pictures."""
    input:
        inputs_of("svm"),
    output:
        artifact("svm"),
    log:
        log_of("svm"),
    threads: 1
    resources:
        mem_mb=doubling(4000),
        runtime=doubling(30),
    run:
        execute(output[0], log[0])


rule appearance:
    """How the training pictures look, so that strangers can be flagged."""
    input:
        inputs_of("appearance"),
    output:
        artifact("appearance"),
    log:
        log_of("appearance"),
    threads: 1
    resources:
        mem_mb=doubling(1000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])


rule model:
    """Everything that prediction needs, in one file."""
    input:
        inputs_of("model"),
    output:
        artifact("model"),
    log:
        log_of("model"),
    threads: 1
    resources:
        mem_mb=doubling(2000),
        runtime=doubling(10),
    run:
        execute(output[0], log[0])
