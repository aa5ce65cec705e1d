"""Review: a short daily set of questions, and preparing for an exam."""
