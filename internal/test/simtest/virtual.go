package simtest

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-shared/internal/aws/auth"
	"terraform-provider-shared/internal/test/awssim"
)

// Isolate takes the caller's own settings out of the environment. Call it from TestMain.
func Isolate() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"AWS_", "SHARED_", "CLOUDFLARE_", "DNS_UPDATE_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name)
			}
		}
	}
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"SHARED_RESOLVER": "off",
	} {
		_ = os.Setenv(name, value)
	}
}

// Virtual runs a test on virtual time, with the real SDK and a simulator that has no socket.
func Virtual(t *testing.T, sim *awssim.Server, test func(*Bed)) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(24 * time.Hour) // Shared fetches outlive their callers.
		test(&Bed{Server: sim, T: t, Zone: sim.CreateZone(awssim.ZoneSpec{Name: "example.com"})})
	})
}

// AWS reaches the simulator with this access key.
func (b *Bed) AWS(accessKey string) auth.Settings {
	endpoints := auth.Endpoints{Route53: b.URL, ACM: b.URL, STS: b.URL, Account: b.URL, Organizations: b.URL}
	return auth.Settings{AccessKey: accessKey, SecretKey: "secret", Endpoints: endpoints, HTTPClient: b.Server}
}

// FailFor answers every call of an action with an error for a while. It replaces any interceptor.
func (b *Bed) FailFor(span time.Duration, action string, failure *awssim.Error) {
	end := time.Now().Add(span)
	b.Intercept(func(call awssim.Call) awssim.Fault {
		if call.Action == action && time.Now().Before(end) {
			return awssim.Fault{Error: failure}
		}
		return awssim.Fault{}
	})
}

// Idle adds a certificate that is issued and not in use.
func (b *Bed) Idle(names ...string) string {
	arn := b.Request(names...)
	b.SetStatus(arn, awssim.Issued, "")
	return arn
}
