"""Postings, salaries and résumés as others write them."""
