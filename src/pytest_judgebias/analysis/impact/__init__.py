"""What a bias does to decisions and to the ranking of authors."""
