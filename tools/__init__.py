"""Tools for people who maintain the book."""
