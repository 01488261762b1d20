resource "aws_acm_certificate" "web" {
  domain_name               = "example.com"
  subject_alternative_names = ["*.example.com"]
  validation_method         = "DNS"

  lifecycle {
    create_before_destroy = true
  }
}

resource "shared_certificate_validation" "web" {
  certificate_arn = aws_acm_certificate.web.arn
}

# Taking the ARN from the validation makes this wait for issuance.
resource "aws_apigatewayv2_domain_name" "web" {
  domain_name = "example.com"

  domain_name_configuration {
    certificate_arn = shared_certificate_validation.web.certificate_arn
    endpoint_type   = "REGIONAL"
    security_policy = "TLS_1_2"
  }
}
