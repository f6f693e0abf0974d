"""Pictures in, arrays out: saliency, lambda, diffusion, samplers and descriptors."""
