"""Digests of new alerts, sent to group chats and webhooks."""
