terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "payments/prod" # Public in DNS.
}

variable "certificate_arn" {
  type = string
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
}

output "status" {
  value = shared_certificate_validation.web.certificate_status
}
