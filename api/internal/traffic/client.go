package traffic

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// proxies are the networks whose word on a request's origin is believed.
type proxies []netip.Prefix

func (p proxies) trust(addr netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// client returns who made a request, and whether it came through a trusted proxy.
//
// Each proxy appends its peer to X-Forwarded-For, so the list is read from its
// end, as far as the first stranger. Whatever stands before that is the stranger's own claim.
func (p proxies) client(r *http.Request) (client netip.Addr, proxied bool) {
	client = parseAddress(r.RemoteAddr)
	if !p.trust(client) {
		return client, false
	}
	for hops := strings.Join(r.Header["X-Forwarded-For"], ","); hops != "" && p.trust(client); {
		comma := strings.LastIndexByte(hops, ',')
		hop := parseAddress(strings.TrimSpace(hops[comma+1:]))
		if !hop.IsValid() {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	return client, true
}

// subscriber returns the address under which a client is limited. In IPv6 one has a whole /64.
func subscriber(client netip.Addr) netip.Addr {
	if !client.Is6() {
		return client
	}
	network, _ := client.Prefix(64)
	return network.Addr()
}

// parseAddress reads an address with or without a port. Other text gives the zero address.
func parseAddress(text string) netip.Addr {
	var addr netip.Addr
	if strings.HasPrefix(text, "[") || strings.Count(text, ":") == 1 {
		withPort, _ := netip.ParseAddrPort(text)
		addr = withPort.Addr()
	} else {
		addr, _ = netip.ParseAddr(text)
	}
	return addr.Unmap().WithZone("")
}
