// Package web fetches a page for a model: as Markdown, bounded in time and size,
// and never from a private address that the user has not approved. Its errors
// are sentences for the model.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

const (
	maxURL     = 4096
	lookupTime = 5 * time.Second
)

// Check parses a URL that Fetch can take. The host comes back in one spelling
// (lower case, ASCII, no final dot, numbers in dotted form), so that a rule or a
// person judges the host that will be reached.
func Check(rawURL string) (*url.URL, error) {
	if len(rawURL) > maxURL {
		return nil, fmt.Errorf("The URL is %d bytes long; the limit is %d.", len(rawURL), maxURL)
	}
	u, err := url.Parse(strings.TrimSpace(rawURL))
	switch {
	case err != nil:
		return nil, fmt.Errorf("The URL is not valid: %w.", errors.Unwrap(err))
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("The URL must begin with http:// or https://.")
	case u.User != nil:
		return nil, errors.New("The URL must not hold a user name or a password.")
	}
	host := canonical(u.Hostname())
	if host == "" {
		return nil, errors.New("The URL has no valid host.")
	}
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if u.Port() != "" {
		port, err := strconv.ParseUint(u.Port(), 10, 16)
		if err != nil || port == 0 {
			return nil, errors.New("The URL's port must be between 1 and 65535.")
		}
		host += ":" + strconv.FormatUint(port, 10)
	}
	u.Host, u.RawQuery = host, strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// canonical returns "" for what cannot be a host.
func canonical(host string) string {
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789-_."
	if address, err := netip.ParseAddr(host); err == nil && strings.Trim(strings.ToLower(address.Zone()), plain) == "" {
		return address.Unmap().String()
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		var err error
		host, err = idna.Lookup.ToASCII(host)
		if err != nil {
			return ""
		}
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if address, ok := numeric(host); ok {
		return address.String()
	}
	if strings.Trim(host, plain) != "" || slices.Contains(strings.Split(host, "."), "") {
		return ""
	}
	return host
}

// numeric reads the spellings of an IPv4 address that C libraries and proxies
// take: up to four numbers in any base, of which the last fills what is left.
func numeric(host string) (netip.Addr, bool) {
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		base, bits := 10, 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		if digits, ok := strings.CutPrefix(part, "0x"); ok {
			base, part = 16, "0"+digits
		} else if strings.HasPrefix(part, "0") {
			base = 8
		}
		n, err := strconv.ParseUint(part, base, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

// Private reports whether the host is, or resolves to, an address that is not on
// the public internet. A name that does not resolve is not private.
func Private(ctx context.Context, u *url.URL) bool { return system().private(ctx, u) }

func (n network) private(ctx context.Context, u *url.URL) bool {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	addresses, _ := n.resolve(ctx, canonical(u.Hostname())) // connecting will report it
	return slices.ContainsFunc(addresses, privateAddress)
}

func (n network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return n.lookup(ctx, "ip", host)
}

func privateAddress(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	// NAT64 and 6to4 lead to the IPv4 address inside them.
	switch b := address.As16(); {
	case within("64:ff9b::/96"):
		return privateAddress(netip.AddrFrom4([4]byte(b[12:])))
	case within("2002::/16"):
		return privateAddress(netip.AddrFrom4([4]byte(b[2:6])))
	}
	// 198.18.0.0/15 is not here: some VPNs answer every public name from it.
	return !address.IsGlobalUnicast() || address.IsPrivate() || slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "fec0::/10",
	}, within)
}

// endpoint is the host and port that a URL leads to.
func endpoint(u *url.URL) string {
	ports := map[string]string{"http": "80", "https": "443"}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme]))
}

// LoopbackPort returns the port of an address that plainly names this computer.
func LoopbackPort(u *url.URL) (port int, ok bool) {
	host := canonical(u.Hostname())
	address, _ := netip.ParseAddr(host) // a name is no loopback address
	_, digits, _ := net.SplitHostPort(endpoint(u))
	port, err := strconv.Atoi(digits)
	isLocal := host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" || address == netip.IPv6Loopback()
	return port, isLocal && err == nil
}
