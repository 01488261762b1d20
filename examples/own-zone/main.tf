terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

provider "shared" {
  owner = "dev/network"
}

variable "parent_zone_id" {
  type = string
}

variable "domain" {
  type    = string
  default = "dev.example.com"
}

resource "aws_route53_zone" "dev" {
  name = var.domain
}

resource "aws_route53_record" "delegation" {
  zone_id = var.parent_zone_id
  name    = aws_route53_zone.dev.name
  type    = "NS"
  ttl     = 300
  records = aws_route53_zone.dev.name_servers
}

resource "aws_acm_certificate" "web" {
  domain_name       = var.domain
  validation_method = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

# Naming the zone puts the claims after its creation, and their release before its deletion.
resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
  zone_id         = aws_route53_zone.dev.zone_id
  depends_on      = [aws_route53_record.delegation]

  # A zone cannot be deleted while it holds records, so a new zone must release them first.
  lifecycle {
    replace_triggered_by = [aws_route53_zone.dev.zone_id]
  }
}
