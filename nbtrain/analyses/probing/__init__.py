"""Asking a model about its inputs."""
