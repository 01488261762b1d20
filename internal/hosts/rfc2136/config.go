// Package rfc2136 is [dns.Host] on a primary name server that takes dynamic
// updates, over TCP and with TSIG.
//
// A swap is one update whose prerequisites are the sets as they were read. A check
// is an update that has only prerequisites, and so changes nothing. Checks are the one
// view of a zone that is always true: queries show wildcards as if they were records,
// queries and transfers can lag, and a server may drop part of an update in silence.
// So checks confirm reads and writes.
package rfc2136

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	wire "github.com/miekg/dns"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

const (
	hostKind  dns.HostKind = "rfc2136"
	dialLimit              = 5 * time.Second
)

var algorithms = []string{wire.HmacSHA1, wire.HmacSHA224, wire.HmacSHA256, wire.HmacSHA384, wire.HmacSHA512}

// Config names a server and a key. What is not set comes from the variables of hashicorp/dns.
type Config struct {
	Server                           string
	Port                             uint16
	KeyName, KeyAlgorithm, KeySecret string
	// Dial, if set, replaces the network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Kind is the prefix of its zones' ids.
func (Config) Kind() dns.HostKind { return hostKind }

// Open makes no request.
func (c Config) Open() (dns.Host, error) {
	address, addressErr := c.address()
	key, keyErr := c.key()
	if err := cmp.Or(addressErr, keyErr); err != nil {
		return nil, badSettings(err)
	}
	if c.Dial == nil {
		c.Dial = (&net.Dialer{Timeout: dialLimit}).DialContext
	}
	return &host{server: &server{address: address, key: key, dial: c.Dial}}, nil
}

func badSettings(cause error) error {
	return dns.Errorf(dns.ErrCredentials, "%w. Check DNS_UPDATE_SERVER, DNS_UPDATE_PORT, DNS_UPDATE_KEYNAME, "+
		"DNS_UPDATE_KEYALGORITHM and DNS_UPDATE_KEYSECRET, or in an rfc2136 block server, port, key_name, "+
		"key_algorithm and key_secret", cause)
}

func setting(given, variable string) string {
	return cmp.Or(text.Trim(given), text.Trim(os.Getenv("DNS_UPDATE_"+variable)))
}

func (c Config) address() (string, error) {
	port := cmp.Or(setting("", "PORT"), "53")
	if c.Port != 0 {
		port = strconv.Itoa(int(c.Port))
	}
	address, err := dns.ParseServer(setting(c.Server, "SERVER"), port)
	if err != nil {
		return "", fmt.Errorf("the RFC 2136 %w", err)
	}
	return address, nil
}

// key repeats none of its three settings in an error, in case they were mixed up.
func (c Config) key() (key, error) {
	k := key{
		name:      wire.CanonicalName(setting(c.KeyName, "KEYNAME")),
		algorithm: wire.CanonicalName(cmp.Or(setting(c.KeyAlgorithm, "KEYALGORITHM"), wire.HmacSHA256)),
		secret:    setting(c.KeySecret, "KEYSECRET"),
	}
	decoded, err := base64.StdEncoding.DecodeString(k.secret)
	_, validName := wire.IsDomainName(k.name)
	switch {
	case k.name == "." || !validName:
		return k, errors.New("the TSIG key has no name, or one that is no DNS name")
	case !slices.Contains(algorithms, k.algorithm):
		return k, errors.New("the TSIG key's algorithm is not one of hmac-sha1, hmac-sha224, hmac-sha256, " +
			"hmac-sha384 and hmac-sha512; HMAC-MD5 and GSS-TSIG are not supported")
	case err != nil || len(decoded) == 0:
		return k, errors.New("the TSIG key's secret is missing, or is not Base64")
	}
	return k, nil
}
