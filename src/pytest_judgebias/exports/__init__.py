"""What other tools write: chats, traces and the logs of evaluations. It knows nothing of studies."""
