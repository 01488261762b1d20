terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "web/eu"
}

variable "certificate_arn" {
  description = "A certificate in eu-west-1 for example.com and eu.example.com."
  type        = string
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
}
