"""A case is an alert as staff work it: with a status, an assignee and a history."""
