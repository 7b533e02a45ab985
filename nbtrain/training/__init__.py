"""From a recipe to snapshots of a run."""
