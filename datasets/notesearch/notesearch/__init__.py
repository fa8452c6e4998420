"""A small search engine for notes, which forgives spelling mistakes."""

from .index import Index

__all__ = ["Index"]
