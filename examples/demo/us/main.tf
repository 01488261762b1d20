terraform {
  required_providers {
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "web/us"
}

variable "certificate_arn" {
  description = "A certificate in us-east-1 for example.com and us.example.com."
  type        = string
}

resource "shared_certificate_validation" "web" {
  certificate_arn = var.certificate_arn
}
