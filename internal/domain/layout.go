package domain

// Layout is the config without its GPU counts, which an eval has exactly only when its run measured the line too.
func (c Config) Layout() Config {
	c.GPUs, c.Prefill.GPUs, c.Decode.GPUs = 0, 0, 0
	return c
}
