terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "payments/prod"
}

variable "zone_id" {}

variable "certificate_arn" {}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
  zone_ids        = { "example.com" = var.zone_id }
  exclude_domains = ["example.net"]

  timeouts {
    create = "10m"
  }
}

resource "shared_validation_record" "web" {
  zone_id         = var.zone_id
  name            = "_3F2A.example.com."
  value           = "_9c1b.acm-validations.aws."
  certificate_arn = var.certificate_arn
  owner           = "payments/edge"
  ttl             = 60
}

resource "shared_validation_records" "dkim" {
  records = [{ name = "one._domainkey.example.com", value = "one.dkim.amazonses.com" }]
}
