//go:build interop

package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-shared/internal/test/awssim"
	"terraform-provider-shared/internal/test/simtest"
)

func TestInteropTwoRegions(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	w := b.example("two-regions")
	w.converge()
	b.RequireClaimed(apex, "web/prod", "web/prod")
	w.set("regions", `["eu-west-1"]`).apply()
	b.RequireClaimed(apex, "web/prod")
	w.destroy()
	b.RequireEmpty()
	assert.Equal(t, 1, b.Removals(apex, "CNAME"))
}

func TestInteropWildcards(t *testing.T) {
	b := limitedBed(t, awssim.Options{DescribeLag: time.Second, RecordLag: time.Second})
	w := b.example("wildcards")
	w.converge()
	assert.Equal(t, 3, strings.Count(b.Text(), "CNAME"))
	w.destroy()
	b.RequireEmpty()
}

func TestInteropCloudFront(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	central := b.In(b.CreateZone(awssim.ZoneSpec{Name: "example.org", Account: "222222222222"}))
	w := b.example("cloudfront")
	w.Env["AWS_REGION"] = "eu-west-1"
	assert.Contains(t, w.converge(), "arn:aws:acm:us-east-1:111111111111")
	name, _ := simtest.Proof("shop.example.org")
	central.RequireClaimed(name, "storefront/prod")
	w.destroy()
	central.RequireEmpty()
}

func TestInteropPreviews(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	name, _ := simtest.Proof("preview.example.com")
	first, second := b.example("previews", "preview", "pr-1"), b.example("previews", "preview", "pr-2")
	first.apply()
	second.apply()
	first.destroy()
	b.RequireClaimed(name, "preview/pr-2")
	second.destroy()
	b.RequireEmpty()
}

func TestInteropOwnZone(t *testing.T) {
	b := limitedBed(t, awssim.Options{})
	w := b.example("own-zone", "parent_zone_id", string(b.Zone))
	w.converge()
	name, _ := simtest.Proof("dev.example.com")
	b.In(b.Zones("dev.example.com")[0]).RequireClaimed(name, "dev/network")
	w.set("domain", "test.example.com").converge()
	name, _ = simtest.Proof("test.example.com")
	b.In(b.Zones("test.example.com")[0]).RequireClaimed(name, "dev/network")
	w.destroy()
	assert.Empty(t, append(b.Zones("dev.example.com"), b.Zones("test.example.com")...))
	b.RequireEmpty()
}

func TestInteropAddingAndRemovingANameInterruptsNoRecord(t *testing.T) {
	for _, form := range []string{"shared_certificate_validation", "shared_validation_record"} {
		t.Run(form, func(t *testing.T) {
			b := limitedBed(t, awssim.Options{InUseLag: 2 * time.Second})
			w := b.snippet("resources/" + form + "/resource.tf")
			original := w.read("main.tf")
			w.converge()

			w.write("main.tf", strings.Replace(original, `["*.example.com"]`, `["*.example.com", "www.example.com"]`, 1))
			w.converge()
			b.RequireClaimed(www, "payments/prod")

			b.Before("apigateway:PATCH", func(awssim.Call) {
				assert.NotNil(t, b.Set(www, "CNAME"), "the old certificate is still serving")
			})
			w.write("main.tf", original)
			assert.NotContains(t, w.apply(), "Record kept")
			w.converge()
			b.RequireGone(www)
			assert.Len(t, b.Calls("apigateway:PATCH"), 2)
			assert.Zero(t, b.Removals(apex, "CNAME"))

			assert.NotContains(t, w.destroy(), "Warning")
			b.RequireEmpty()
		})
	}
}

// preview is a stack with a certificate, and a record that may name it.
const preview = `
resource "aws_acm_certificate" "main" {
  domain_name       = %q
  validation_method = "DNS"
}
resource "shared_validation_record" "main" {
  name  = one(aws_acm_certificate.main.domain_validation_options).resource_record_name
  value = one(aws_acm_certificate.main.domain_validation_options).resource_record_value
  %s
}
`

// secondCertificate leans on the first one's record, and Terraform may delete it after that record.
const secondCertificate = `
resource "aws_acm_certificate" "cdn" {
  region            = "eu-west-1"
  domain_name       = aws_acm_certificate.main.domain_name
  validation_method = "DNS"
}
resource "aws_acm_certificate_validation" "cdn" {
  region                  = "eu-west-1"
  certificate_arn         = aws_acm_certificate.cdn.arn
  validation_record_fqdns = [shared_validation_record.main.fqdn]
}
resource "terraform_data" "slow" {
  input = aws_acm_certificate.cdn.arn
  provisioner "local-exec" {
    when    = destroy
    command = "sleep 3"
  }
}
`

const ownZone = `
resource "aws_route53_zone" "own" { name = aws_acm_certificate.main.domain_name }
resource "aws_route53_record" "delegation" {
  zone_id = var.zone_id
  name    = aws_route53_zone.own.name
  type    = "NS"
  ttl     = 60
  records = aws_route53_zone.own.name_servers
}
`

func TestInteropPreviewsOfEveryShapeLeaveNothingAndSayNothing(t *testing.T) {
	b := newBed(t, awssim.Options{})
	t.Run("thirty", func(t *testing.T) {
		for i := range 30 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				domain, arguments, more := fmt.Sprintf("pr-%d.example.com", i), "", ""
				if i%2 == 0 {
					arguments = "certificate_arn = aws_acm_certificate.main.arn\n"
				}
				switch i % 5 {
				case 0, 1:
					domain = "*.preview.example.com"
				case 2:
					more = secondCertificate
				case 3:
					arguments += "zone_id = aws_route53_zone.own.id\ndepends_on = [aws_route53_record.delegation]"
					more = secondCertificate + ownZone
				}
				w := bed{&simtest.Bed{Server: b.Server, T: t, Zone: b.Zone}}.open(fmt.Sprint("pr-", i))
				w.write("main.tf", withAWS+fmt.Sprintf(preview, domain, arguments)+more)
				w.run("init")
				assert.NotContains(t, w.apply(), "Warning")
				w.run("plan", "-destroy", "-out=down")
				assert.NotContains(t, w.run("apply", "down"), "Warning")
			})
		}
	})
	b.RequireEmpty()
}

const withAWS = `
terraform {
  required_providers {
    aws    = { source = "hashicorp/aws" }
    shared = { source = "terraform.local/local/shared" }
  }
}
variable "zone_id" {}
`
