"""The engines, each of which turns a model into solutions."""
