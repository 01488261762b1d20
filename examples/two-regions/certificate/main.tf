terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

variable "region" {
  type = string
}

variable "names" {
  type = list(string)
}

resource "aws_acm_certificate" "web" {
  region                    = var.region
  domain_name               = var.names[0]
  subject_alternative_names = var.names
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}

output "certificate_arn" {
  value = shared_certificate_validation.web.certificate_arn
}
