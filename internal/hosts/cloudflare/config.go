package cloudflare

import (
	"cmp"
	"errors"
	"os"
	"strings"

	cfdns "github.com/cloudflare/cloudflare-go/v7/dns"
	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/zones"

	"terraform-provider-shared/internal/dns"
	"terraform-provider-shared/internal/text"
)

const (
	kind       dns.HostKind = "cloudflare"
	maxRetries int          = 8
)

// Config names a token. What is not set comes from the variables of Cloudflare's own provider.
type Config struct {
	Token, BaseURL string
	// HTTPClient, if set, replaces the library's own.
	HTTPClient option.HTTPClient
}

// Kind is the prefix of its zones' ids.
func (Config) Kind() dns.HostKind { return kind }

// Open makes no request.
func (c Config) Open() (dns.Host, error) {
	token := cmp.Or(c.Token, text.Trim(os.Getenv("CLOUDFLARE_API_TOKEN")))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, badToken(errors.New("the token for Cloudflare is missing, or has a space or an odd character in it"))
	}
	options := []option.RequestOption{
		option.WithEnvironmentProduction(),
		option.WithAPIToken(token),
		option.WithMaxRetries(maxRetries),
		option.WithMiddleware(attempt),
	}
	if base := cmp.Or(c.BaseURL, text.Trim(os.Getenv("CLOUDFLARE_BASE_URL"))); base != "" {
		options = append(options, option.WithBaseURL(base))
	}
	if c.HTTPClient != nil {
		options = append(options, option.WithHTTPClient(c.HTTPClient))
	}
	return &host{
		recordAPI:   cfdns.NewRecordService(options...),
		settingsAPI: cfdns.NewSettingZoneService(options...),
		zoneAPI:     zones.NewZoneService(options...),
	}, nil
}
