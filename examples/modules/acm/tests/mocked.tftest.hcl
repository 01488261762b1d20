# A mock makes up random text, which this provider refuses as an ARN or a record.
# These defaults are well formed. OpenTofu reads no mock files, so they stand here.
mock_provider "aws" {
  mock_resource "aws_acm_certificate" {
    defaults = {
      arn = "arn:aws:acm:us-east-1:111111111111:certificate/00000000-0000-4000-8000-000000000000"
      domain_validation_options = [
        {
          domain_name           = "example.com"
          resource_record_name  = "_0123456789abcdef0123456789abcdef.example.com."
          resource_record_type  = "CNAME"
          resource_record_value = "_fedcba9876543210fedcba9876543210.acm-validations.aws."
        },
      ]
    }
  }
}

mock_provider "shared" {
  mock_resource "shared_validation_record" {
    defaults = {
      fqdn         = "_0123456789abcdef0123456789abcdef.example.com"
      claim_status = "claimed"
    }
  }
}

variables {
  domain_name               = "example.com"
  subject_alternative_names = ["*.example.com"]
  validation_method         = "DNS"
}

run "a_wildcard_shares_its_record" {
  assert {
    condition     = output.validation_route53_record_fqdns == ["_0123456789abcdef0123456789abcdef.example.com"]
    error_message = "The name and its wildcard should have one record."
  }

  assert {
    condition     = shared_validation_record.validation["example.com"].certificate_arn == output.acm_certificate_arn
    error_message = "The claim should name the certificate."
  }
}

run "a_name_can_have_its_own_zone" {
  variables {
    zone_id = "Z1111111111111"
    zones   = { "example.com" = "Z2222222222222" }
  }

  assert {
    condition     = shared_validation_record.validation["example.com"].zone_id == "Z2222222222222"
    error_message = "The entry in zones should win over zone_id."
  }
}

run "nothing_is_made_when_it_is_off" {
  variables {
    create_certificate = false
  }

  assert {
    condition     = output.acm_certificate_arn == "" && length(shared_validation_record.validation) == 0
    error_message = "There should be no certificate and no claim."
  }
}
