package dns

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// ParseServer gives the address to dial for a name server's host and port, as a person typed them.
func ParseServer(host, port string) (string, error) {
	host = strings.Trim(host, "[]")
	_, addressErr := netip.ParseAddr(host)
	if _, nameErr := ParseName(host); addressErr != nil && nameErr != nil {
		return "", fmt.Errorf("server %+.80q is not a host name or an address, with no port", host)
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", fmt.Errorf("port %+.20q is not a number from 1 to 65535", port)
	}
	return net.JoinHostPort(host, port), nil
}
