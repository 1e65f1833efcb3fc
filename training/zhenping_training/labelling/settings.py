"""The secret that `zhenping label --llm` needs, which a command line would show to others."""

from pydantic import BaseModel, ConfigDict, SecretStr


class LabellingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    llm_api_key: SecretStr | None = None
