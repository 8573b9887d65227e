"""What a design can show before it is paid for."""
