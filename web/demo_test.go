package web_test

func noDeadEnds(b *browser) {
	b.open("/")
	b.same("links of the footer", b.attributes("footer a", "href"), "/graphql", "/api/openapi.json")
	for _, page := range b.attributes("nav[aria-label=Site] a", "href") {
		b.open(page)
		b.shows(".demo", "synthetic")
		b.counts(".empty, .notice", 0)
	}

	b.open("/inference")
	b.lists(".ranking tbody th", "GB300 NVL72", "B200", "MI355X", "H200")
	b.open("/configs/dsr1-fp8-b200-sglang")
	b.shows(".events", "Step", "Improved", "#9105")
}
