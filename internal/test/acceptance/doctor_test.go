package acceptance

import (
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/cloudflaresim"
	"terraform-provider-shared/internal/test/nameserver"
)

// runDoctor runs the built binary.
func runDoctor(w workspace, args ...string) (output string, exitCode int) {
	command := w.Command(kit.Provider, append([]string{"doctor"}, args...)...)
	printed, err := command.CombinedOutput()
	require.NotNil(w.t, command.ProcessState, "%v", err)
	w.t.Logf("doctor %v\n%s", args, printed)
	return string(printed), command.ProcessState.ExitCode()
}

func requireDoctorPasses(w workspace, zoneText func() string, args ...string) {
	before := zoneText()
	output, exitCode := runDoctor(w, append(args, "--yes")...)
	require.Zero(w.t, exitCode)
	assert.Regexp(w.t, `passed +One of several racing claims wins`, output)
	assert.Regexp(w.t, `passed +Nothing is left behind`, output)
	assert.Equal(w.t, before, zoneText())
}

// withOnly replaces the AWS credentials with another host's settings.
func withOnly(w workspace, environment map[string]string) workspace {
	maps.DeleteFunc(w.Env, func(name, _ string) bool { return strings.Contains(name, "ACCESS_KEY") })
	maps.Copy(w.Env, environment)
	w.Env["SHARED_RESOLVER"] = "off"
	return w
}

func TestTheDoctorPassesRoute53(t *testing.T) {
	b := newBed(t, awssim.Options{})
	requireDoctorPasses(b.open("doctor"), b.Text, "--zone", "example.com")
}

func TestTheDoctorPassesCloudflare(t *testing.T) {
	b, sim := newBed(t, awssim.Options{}), cloudflaresim.Start(cloudflaresim.Options{})
	t.Cleanup(sim.Close)
	zone := sim.CreateZone("example.net")
	requireDoctorPasses(withOnly(b.open("doctor"), sim.Environment()), func() string { return sim.Text(zone) },
		"--zone", "example.net", "--cloudflare", "example.net")
}

func TestTheDoctorPassesRealNameServers(t *testing.T) {
	for _, program := range []nameserver.Program{nameserver.BIND, nameserver.PowerDNS} {
		t.Run(string(program), func(t *testing.T) {
			b, server := newBed(t, awssim.Options{}), nameserver.For(t, program, "example.org")
			requireDoctorPasses(withOnly(b.open("doctor"), server.Environment()), server.Text,
				"--zone", "example.org", "--rfc2136", "example.org")
		})
	}
}

func TestTheDoctorFailsABINDThatDropsClaims(t *testing.T) {
	b := newBed(t, awssim.Options{})
	server := nameserver.Setup{Program: nameserver.BIND, Zone: "example.org", MaxTXT: 2}.For(t)
	before := server.Text()

	output, exitCode := runDoctor(withOnly(b.open("doctor"), server.Environment()),
		"--zone", "example.org", "--rfc2136", "example.org", "--yes")

	assert.Equal(t, 2, exitCode)
	assert.Regexp(t, `failed +A second claim joins the first`, output)
	assert.Equal(t, before, server.Text())
}

func TestTheDoctorCleansUpAfterAnInterrupt(t *testing.T) {
	b := newBed(t, awssim.Options{})
	command := b.open("doctor").Command(kit.Provider, "doctor", "--zone", "example.com", "--yes")
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	writing, interrupted := make(chan struct{}), make(chan struct{})
	holdFirstWrite := sync.OnceFunc(func() {
		close(writing)
		<-interrupted
	})
	b.Before("route53:ChangeResourceRecordSets", func(awssim.Call) { holdFirstWrite() })
	require.NoError(t, command.Start())
	go func() {
		<-writing
		_ = command.Process.Signal(os.Interrupt)
		close(interrupted)
	}()

	require.Error(t, command.Wait())

	assert.Equal(t, 1, command.ProcessState.ExitCode())
	assert.Regexp(t, `passed +Nothing is left behind`, output.String())
	assert.Contains(t, output.String(), "interrupted")
	b.RequireEmpty()
}

func TestReleaseClearsWhatAKilledDoctorLeft(t *testing.T) {
	b := newBed(t, awssim.Options{})
	w := b.open("doctor")
	command := w.Command(kit.Provider, "doctor", "--zone", "example.com", "--yes")
	started := make(chan struct{})
	b.Before("route53:ListResourceRecordSets", func(awssim.Call) {
		if b.Writes() > 0 {
			<-started
			_ = command.Process.Kill()
		}
	})
	require.NoError(t, command.Start())
	close(started)
	require.Error(t, command.Wait())
	b.Intercept(nil)
	require.Len(t, b.Records(b.Zone), 2)

	w.command("release", "--zone", "example.com", "--owner", "shared-doctor/*", "--yes")

	b.RequireEmpty()
}

func TestTheDoctorSpeaksOfTheNameServer(t *testing.T) {
	b := newBed(t, awssim.Options{})
	server := nameserver.Setup{Program: nameserver.BIND, Zone: "example.org", DenyTransfers: true}.For(t)
	w, flags := withOnly(b.open("doctor"), server.Environment()), []string{"--zone=example.org", "--rfc2136=example.org"}

	output, exitCode := runDoctor(w, append(flags, "--yes")...)
	assert.Zero(t, exitCode)
	assert.Regexp(t, `skipped +Optional: the whole zone can be read.*\n.*zone transfer`, output)

	w.Env["DNS_UPDATE_KEYSECRET"] = "d3Jvbmc="
	output, exitCode = runDoctor(w, flags...)
	assert.Equal(t, 2, exitCode)
	assert.Regexp(t, `failed +The zone is in reach.*DNS_UPDATE_KEYSECRET`, output)
	assert.NotContains(t, output, "--dns-role")
}
