"""Reviews, cases and labels in SQL: the tables, their migrations and the queries."""
