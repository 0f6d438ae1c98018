"""Turning files, frames and examples into events."""
