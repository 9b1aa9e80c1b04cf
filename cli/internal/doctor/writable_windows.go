package doctor

// writable finds nothing on Windows, where only a trial write would tell.
func writable(string) error { return nil }
