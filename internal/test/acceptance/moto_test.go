//go:build moto

package acceptance

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	acmtypes "github.com/aws/aws-sdk-go-v2/service/acm/types"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-shared/internal/test/simtest"
)

// moto is an AWS emulator that shares no author with this project, so it checks our reading of the wire.
// It cannot test races: its batches are not atomic, and a stale swap succeeds. It also lacks:
//   - account:ListRegions, so these tests name their regions;
//   - route53:ListResourceRecordSetProtections, which an apply can do without;
//   - validation: a certificate is issued after a fixed time, whatever DNS holds.
type moto struct {
	t      *testing.T
	config aws.Config
	zone   *string
}

var motoRegions = []string{"us-east-1", "eu-west-1"}

// startMoto runs MOTO_SERVER, else the moto_server on PATH, with the zone example.com.
func startMoto(t *testing.T) moto {
	t.Parallel()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().(*net.TCPAddr)
	require.NoError(t, free.Close())

	program := cmp.Or(os.Getenv("MOTO_SERVER"), "moto_server")
	server := exec.Command(program, "--host", address.IP.String(), "--port", fmt.Sprint(address.Port))
	server.Env = append(os.Environ(), "MOTO_ACM_VALIDATION_WAIT=1")
	require.NoError(t, server.Start(), "run this through make test-moto, which installs moto")
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	require.Eventually(t, func() bool {
		connection, err := net.Dial("tcp", address.String())
		return err == nil && connection.Close() == nil
	}, 3*time.Minute, 100*time.Millisecond, "moto did not start")

	config := aws.Config{
		Region: motoRegions[0], BaseEndpoint: new("http://" + address.String()),
		Credentials: credentials.NewStaticCredentialsProvider("moto", "moto", ""),
	}
	created, err := route53.NewFromConfig(config).CreateHostedZone(t.Context(),
		&route53.CreateHostedZoneInput{Name: new("example.com"), CallerReference: new(t.Name())})
	require.NoError(t, err)
	return moto{t: t, config: config, zone: created.HostedZone.Id}
}

func (m moto) open(owner string) workspace {
	return workspace{t: m.t, Workspace: kit.Open(m.t.TempDir(), map[string]string{
		"AWS_ENDPOINT_URL": *m.config.BaseEndpoint, "AWS_REGION": m.config.Region,
		"AWS_ACCESS_KEY_ID": "moto", "AWS_SECRET_ACCESS_KEY": "moto", "AWS_EC2_METADATA_DISABLED": "true",
		"SHARED_RESOLVER": "off", "SHARED_CERTIFICATE_REGIONS": motoRegions[0] + "," + motoRegions[1],
		"SHARED_OWNER": owner, "TF_VAR_zone_id": *m.zone,
	})}
}

// records gives the values of each type in the zone, but for its own NS and SOA.
func (m moto) records() map[types.RRType][]string {
	listed, err := route53.NewFromConfig(m.config).ListResourceRecordSets(m.t.Context(),
		&route53.ListResourceRecordSetsInput{HostedZoneId: m.zone})
	require.NoError(m.t, err)
	values := map[types.RRType][]string{}
	for _, set := range listed.ResourceRecordSets {
		for _, record := range set.ResourceRecords {
			values[set.Type] = append(values[set.Type], *record.Value)
		}
	}
	delete(values, types.RRTypeNs)
	delete(values, types.RRTypeSoa)
	return values
}

// deploy applies a configuration that validates a new certificate. What it gives destroys the two, in that order.
func (m moto) deploy(region string) (w workspace, destroy func()) {
	client := acm.NewFromConfig(m.config, func(o *acm.Options) { o.Region = region })
	requested, err := client.RequestCertificate(m.t.Context(),
		&acm.RequestCertificateInput{DomainName: new("example.com"), ValidationMethod: acmtypes.ValidationMethodDns})
	require.NoError(m.t, err)
	w = m.open(region).with(validation(*requested.CertificateArn))
	w.run("init")
	w.apply()
	return w, func() {
		w.destroy()
		_, err := client.DeleteCertificate(m.t.Context(),
			&acm.DeleteCertificateInput{CertificateArn: requested.CertificateArn})
		require.NoError(m.t, err)
	}
}

func TestMotoTwoConfigurationsShareARecordAndAreDestroyedInTurn(t *testing.T) {
	m := startMoto(t)
	_, destroyFirst := m.deploy(motoRegions[0])
	second, destroySecond := m.deploy(motoRegions[1])
	shared := m.records()
	require.Len(t, shared[types.RRTypeCname], 1)
	assert.Contains(t, shared[types.RRTypeCname][0], "acm-validations.aws")
	assert.ElementsMatch(t, motoRegions, simtest.Claimants(shared[types.RRTypeTxt]))

	destroyFirst()
	left := m.records()
	assert.Equal(t, shared[types.RRTypeCname], left[types.RRTypeCname])
	assert.Equal(t, motoRegions[1:], simtest.Claimants(left[types.RRTypeTxt]))
	second.run("plan", "-detailed-exitcode")

	destroySecond()
	assert.Empty(t, m.records())
}

func TestMotoFailsTheDoctor(t *testing.T) {
	m := startMoto(t)

	output, exitCode := runDoctor(m.open("doctor"), "--zone", "example.com", "--yes")

	assert.Equal(t, 2, exitCode)
	assert.Regexp(t, `passed +A first claim creates the record`, output)
	assert.Regexp(t, `failed +A stale swap is refused`, output)
	assert.Regexp(t, `failed +A bad batch changes nothing`, output)
	assert.Regexp(t, `passed +Nothing is left behind`, output)
	assert.Empty(t, m.records())
}

func TestMotoTakesTheCentralRecipesRoles(t *testing.T) {
	w := startMoto(t).open("platform")
	require.NoError(t, os.CopyFS(w.Dir, os.DirFS("../../../examples")))
	const recipe = "-chdir=central-dns"
	w.run(recipe, "init")
	w.run(recipe, "apply", "-auto-approve")
	w.run(recipe, "plan", "-detailed-exitcode")
	show := func(address string) string {
		return w.run(recipe, "state", "show", "module.payments.module.write."+address)
	}
	assert.Regexp(t, "111111111111:role/shared-dns-write-payments.*222222222222:role/terraform-apply",
		show("aws_iam_role.this"))
	assert.Contains(t, show(`aws_iam_role_policy.this["own-domains"]`), `"*.payments.example.com", "*.pay.example.net",`)
}
