rule sift:
    """A seeded sample of the descriptors of each picture."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
        diffusion=upstream("diffusion"),
        weights=upstream("weights"),
    output:
        artifact("sift"),
    log:
        log_of("sift"),
    benchmark:
        benchmark_of("sift")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("size", "min_size", "levels", "triple", "scale", "patches"),
        **keys(
            "samplers", "descriptors", "bin_size", "step", "zooms", "min_contrast", "fade", "network", "network_hash"
        ),
        **keys("outputs", "pixel_mean", "pixel_deviation"),
    shell:
        JOB


rule lsda:
    """The projection that ranks patches."""
    input:
        spec=spec,
        sift=upstream("sift"),
        training=upstream("training"),
    output:
        artifact("lsda"),
    log:
        log_of("lsda"),
    benchmark:
        benchmark_of("lsda")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("descriptor", "lsda_dimensions", "lsda_neighbours", "lsda_alpha", "seed"),
    shell:
        JOB


rule codebook:
    """Words, or a mixture of Gaussians, from training pictures."""
    input:
        spec=spec,
        sift=upstream("sift"),
        training=upstream("training"),
    output:
        artifact("codebook"),
    log:
        log_of("codebook"),
    benchmark:
        benchmark_of("codebook")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1000, runtime=10),
    params:
        **keys("descriptor", "encoding", "words", "components", "sample", "seed"),
    shell:
        JOB


rule origin:
    """The moments of an average stock picture, where none are shipped."""
    input:
        spec=spec,
        weights=upstream("weights"),
    output:
        artifact("origin"),
    log:
        log_of("origin"),
    benchmark:
        benchmark_of("origin")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1500, runtime=10),
    params:
        **keys("size", "descriptors", "network", "network_hash"),
    shell:
        JOB


rule selection:
    """How many patches to keep, chosen on validation pictures."""
    input:
        spec=spec,
        histograms=upstream("histograms"),  # of the trial
        training=upstream("training"),
        validation=upstream("validation"),
    output:
        artifact("selection"),
    log:
        log_of("selection"),
    benchmark:
        benchmark_of("selection")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=2000, runtime=10),
    params:
        **keys("channels", "keep", "kernel"),
    shell:
        JOB


rule histograms:
    """Describe, select, encode and pool."""
    input:
        spec=spec,
        pictures=upstream("pictures"),
        saliency=upstream("saliency"),
        diffusion=upstream("diffusion"),
        weights=upstream("weights"),
        codebook=upstream("codebook"),  # or a stock vocabulary, or an origin
        lsda=upstream("lsda"),
        selection=upstream("selection"),
        trial=upstream("trial"),  # the pictures to encode at every candidate for L
        tried=upstream("tried"),  # the histograms of that trial
    output:
        artifact("histograms"),
    log:
        log_of("histograms"),
    benchmark:
        benchmark_of("histograms")
    conda:
        ENVIRONMENT
    resources:
        **doubling(mem_mb=1500, runtime=15),
    params:
        **keys("size", "min_size", "levels", "triple", "scale"),
        **keys(
            "samplers", "descriptors", "bin_size", "step", "zooms", "min_contrast", "fade", "network", "network_hash"
        ),
        **keys("outputs", "pixel_mean", "pixel_deviation"),
        **keys("selection", "keep", "encoding", "softness", "pooling", "regions"),
    shell:
        JOB
