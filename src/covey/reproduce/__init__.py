"""The three papers' experiments, one module each, with the paper's figures beside ours."""
