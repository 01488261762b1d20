terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

variable "preview" {
  description = "The name of this environment, such as pr-123. Each has its own state."
  type        = string
}

provider "shared" {
  owner = "preview/${var.preview}"
}

resource "aws_acm_certificate" "web" {
  domain_name       = "*.preview.example.com"
  validation_method = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}
