"""A question about the weather, answered through a Python function."""

from typing import Literal

from local_model import connect

import toolvane as tv

READINGS = {"lisbon": (21.0, "sunny"), "oslo": (-3.0, "snowing"), "seoul": (8.5, "overcast")}


def get_weather(city: str, unit: Literal["celsius", "fahrenheit"] = "celsius") -> str:
    """Get the current weather in a city.

    Args:
        city: Its name in English.
    """
    if city.lower() not in READINGS:
        raise LookupError(f"there are stations only in {', '.join(READINGS)}")
    celsius, sky = READINGS[city.lower()]
    degrees = celsius if unit == "celsius" else celsius * 9 / 5 + 32
    return f"{degrees:g} degrees {unit}, {sky}"


client, model, options = connect()
agent = tv.Agent(client, model, [get_weather], **options)
print(agent.run("Is it warmer in Lisbon or in Oslo right now?").text)
