"""Chen et al.: wheeled robots and quadcopters inspect the surfaces of unknown structures."""
