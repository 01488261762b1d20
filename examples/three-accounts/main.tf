terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

# Zones that no role serves are in the provider's own account.
provider "shared" {
  owner = "storefront/prod"

  dns_role {
    role_arn = "arn:aws:iam::222222222222:role/validation-records"
    domains  = ["example.org"]
  }

  dns_role {
    role_arn = "arn:aws:iam::333333333333:role/validation-records"
    domains  = ["dev.example.org"]
  }
}

variable "certificate_arn" {
  type = string
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
  exclude_domains = ["example.net"] # Hosted outside Route 53.
}
