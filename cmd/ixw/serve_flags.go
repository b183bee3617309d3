package main

import (
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inferencex/ixw/api"
	"github.com/inferencex/ixw/internal/jobs/demand"
	"github.com/inferencex/ixw/internal/server/httpserver"
	"github.com/inferencex/ixw/internal/server/logs"
)

type serveOptions struct {
	addr      string
	sync      bool
	syncEvery time.Duration
	comments  commenting
	following following
	logFormat string
	onDemand  demand.Limits
	api       api.Options
	http      httpserver.Options
}

func (o *serveOptions) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.addr, "addr", "127.0.0.1:8080", "address to listen on")
	flags.BoolVar(&o.sync, "sync", false, "poll GitHub for new and changed runs")
	flags.DurationVar(&o.syncEvery, "sync-every", time.Minute, "time between polls")
	o.comments.addFlags(command)
	o.following.addFlags(command)
	flags.Var(numberFlag(&o.onDemand.FetchesPerMinute, 10_000), "on-demand-per-minute", "most runs that readers can have fetched in a minute (default 20)")
	flags.Var(numberFlag(&o.onDemand.Bytes, math.MaxInt64/2), "on-demand-bytes", "most bytes that readers can have stored in all (default 2 GiB)")

	o.api.RequestsPerMinute = 12_000
	flags.Var(rateFlag(&o.api.RequestsPerMinute), "rate-limit", "most requests of one client in a minute, or 0 for no limit (default 12000)")
	flags.Var(networksFlag(&o.api.TrustedProxies), "trusted-proxies", "addresses or networks whose X-Forwarded-For is believed, such as 127.0.0.1,10.0.0.0/8")
	flags.BoolVar(&o.api.LogRequests, "log-requests", false, "log every request, not only writes, failures and slow ones")
	flags.Var(choiceFlag(&o.logFormat, logs.Text, logs.JSON), "log-format", "form of the log on stderr (default text)")

	o.http = httpserver.Options{ClientTimeout: 30 * time.Second, ShutdownTimeout: 20 * time.Second}
	flags.Var(waitFlag(&o.http.ClientTimeout, time.Second), "client-timeout", "how long a client may stall in sending or receiving (default 30s)")
	flags.Var(waitFlag(&o.http.ShutdownDelay, 0), "shutdown-delay", "how long to go on serving, with /readyz failing, after the signal to stop (default 0s)")
	flags.Var(waitFlag(&o.http.ShutdownTimeout, 0), "shutdown-timeout", "how long requests under way then have to finish (default 20s)")
}

func rateFlag(perMinute *int) parsedFlag {
	const most = 1_000_000_000
	return parsedFlag{"N", func(text string) (err error) {
		if *perMinute, err = strconv.Atoi(text); err != nil || *perMinute < 0 || *perMinute > most {
			return fmt.Errorf("expected a whole number from 0 to %d", most)
		}
		return nil
	}}
}

func waitFlag(wait *time.Duration, least time.Duration) parsedFlag {
	return parsedFlag{"duration", func(text string) (err error) {
		if *wait, err = time.ParseDuration(text); err != nil || *wait < least {
			return fmt.Errorf("expected a duration such as 30s, of at least %s", least)
		}
		return nil
	}}
}

func networksFlag(networks *[]netip.Prefix) parsedFlag {
	return parsedFlag{"LIST", func(list string) error {
		for _, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
			network, err := netip.ParsePrefix(text)
			if addr, notAddr := netip.ParseAddr(text); notAddr == nil {
				network, err = addr.Unmap().Prefix(addr.Unmap().BitLen())
			}
			if err != nil {
				return fmt.Errorf("%q is neither an address nor a network such as 10.0.0.0/8", text)
			}
			*networks = append(*networks, network)
		}
		return nil
	}}
}
