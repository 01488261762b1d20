terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

# Every other name is in Route 53.
provider "shared" {
  owner = "storefront/prod"

  cloudflare {
    domains = ["example.net"]
  }

  rfc2136 {
    domains = ["example.org"]
  }
}

variable "certificate_arn" {
  type = string
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
}
