terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "storefront/prod"

  dns_role {
    role_arn = "arn:aws:iam::222222222222:role/validation-records"
  }
}

# CloudFront takes certificates from us-east-1 only.
resource "aws_acm_certificate" "web" {
  region            = "us-east-1"
  domain_name       = "shop.example.org"
  validation_method = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}

output "viewer_certificate_arn" {
  value = shared_certificate_validation.web.certificate_arn
}
