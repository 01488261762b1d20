terraform {
  required_providers {
    aws    = { source = "hashicorp/aws", version = "~> 6.0" }
    shared = { source = "terraform.local/local/shared" }
  }
}

variable "zone_id" {
  type = string
}

variable "other_names" {
  type    = list(string)
  default = ["www.example.com"]
}

resource "aws_apigatewayv2_domain_name" "web" {
  domain_name = "example.com"

  domain_name_configuration {
    certificate_arn = local.certificate_arn
    endpoint_type   = "REGIONAL"
    security_policy = "TLS_1_2"
  }
}
