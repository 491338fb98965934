name: pooled_hybrid
