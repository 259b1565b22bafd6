"""The tested code that the chapters of Backprop by Hand import."""
